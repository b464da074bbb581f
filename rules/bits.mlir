sym.func @main(%x: float32[N], %codes: uint8[N, M], %words: uint32[N, M]) {
  %bits = sym.bit_cast %x {dtype = "int32"} : int32[N]
  %packed = sym.pack %codes {radix = 3, group_size = 5} : uint8[N, (M + 4) floordiv 5]
  %count = sym.sizes {value = dim(8*M)}
  %nibbles = sym.unpack %words, %count {radix = 16} : uint8[N, 8*M]
  sym.return %bits, %packed, %nibbles
}
