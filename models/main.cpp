#include "../mc/cli.hpp"
#include "models.hpp"

int main(int argc, char** argv) { return mc::command_line(argc, argv, mc::built_in_models()); }
