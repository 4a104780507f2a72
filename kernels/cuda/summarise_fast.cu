#include "summarise.cuh"
