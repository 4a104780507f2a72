#include <mc/cli.hpp>

#include "models/pi.hpp"

int main(int argc, char** argv) { return mc::command_line(argc, argv, {mc::named<OwnPi>("own")}); }
