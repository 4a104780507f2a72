// All that a model, and a program that runs one, needs.
#pragma once

#include "session.hpp"
