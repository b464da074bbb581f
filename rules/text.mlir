sym.func @main(%x: object[N], %y: object[M, 1], %tokens: int64[B, L]) {
  %joined = sym.string_concat %x, %y : object[M, N]
  %parts, %counts = sym.string_split %x {delimiter = ","} : object[N, parts], int64[N]
  %words = sym.string_normalize %x {stopwords = ["the"], case = "upper"} : object[words]
  %matches = sym.regex_full_match %x {pattern = "[a-z]+"} : bool[N]
  %grams = sym.tf_idf %tokens {pool = [1, 2, 1, 2], starts = [0, 2], columns = [0, 1, 2], lengths = [1, 2]} : float32[B, 3]
  sym.return %joined, %parts, %counts, %words, %matches, %grams
}
