#pragma once

// The upper half of a float, rounded to nearest even.
struct __nv_bfloat16 {
    unsigned short bits;

    __nv_bfloat16() = default;
    __nv_bfloat16(float value) {
        const unsigned wide = __builtin_bit_cast(unsigned, value);
        bits = value != value ? 0x7fc0 : (wide + 0x7fff + (wide >> 16 & 1)) >> 16;
    }
    operator float() const { return __builtin_bit_cast(float, unsigned(bits) << 16); }
    __nv_bfloat16& operator+=(float other) { return *this = *this + other; }
};
