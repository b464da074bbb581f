#pragma once
#include <complex>
using std::complex;
