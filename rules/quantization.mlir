sym.func @main(
    %x: float32[N, C], %zeros: int8[C], %q: int8[N, C], %blocks: float16[N, (C + 3) floordiv 4], %a: uint8[B, N, C],
    %b: int8[C, M], %signal: uint8[N, 2, L], %taps: int8[3, 2, 2], %bias: int32[3], %bytes: uint8[36],
    %rows: float32[N, 20], %nibbles: uint8[3, 2, 8], %steps: float32[3, 2]) {
  %scale = sym.constant {value = array(float32[], [0.5])} : float32[]
  %zero = sym.constant {value = array(uint8[], [3])} : uint8[]
  %signed_zero = sym.constant {value = array(int8[], [-1])} : int8[]
  %unsigned = sym.quantize %x, %scale : uint8[N, C]
  %signed = sym.quantize %x, %scale, %zeros : int8[N, C]
  %by_block = sym.dequantize %q, %blocks {block_size = 4} : float16[N, C]
  %dynamic, %its_scale, %its_zero = sym.dynamic_quantize %x : uint8[N, C], float32[], uint8[]
  %unpacked = sym.dequantize_packed %bytes {shape = [2, 32], encoding = "gguf:q4_0", block_size = 32, block_bytes = 18}
      : float32[2, 32]
  %sums = sym.matmul_integer %a, %b, %zero : int32[B, N, M]
  %product = sym.quantized_matmul %a, %scale, %zero, %b, %scale, %signed_zero, %scale, %zero : uint8[B, N, M]
  %filtered = sym.conv_integer %signal, %taps, %zero {padding = [1, 1]} : int32[N, 3, L + 1]
  %requantized = sym.quantized_conv %signal, %scale, %zero, %taps, %scale, %signed_zero, %scale, %zero, %bias
      {stride = [2], padding = "same_upper"} : uint8[N, 3, (L + 1) floordiv 2]
  %projected = sym.matmul_packed %rows, %nibbles, %steps {inner = 20, columns = 3, block_size = 16} : float32[N, 3]
  sym.return %unsigned
}
