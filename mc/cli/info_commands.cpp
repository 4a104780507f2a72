// mcsim models and mcsim devices.
#include <fmt/format.h>

#include "../format/model_text.hpp"
#include "../format/text_output.hpp"
#include "commands.hpp"

namespace mc::detail {

int models_command(const Program& program, const Arguments& arguments) {
  if (arguments.operands.empty()) {
    print(models_text(program.catalogue) +
          fmt::format("\n`{} models NAME` prints a config to start from. NAME may be a model file.\n", program.name));
    return done;
  }
  const ExampleConfig example = example_config(program.catalogue, arguments.operands[0]);
  if (example.obstacle) tell("note", "the defaults do not run as they are: " + *example.obstacle);
  print(example.text);
  return done;
}

int devices_command(const Program& /*program*/, const Arguments& /*arguments*/) {
  std::string text, why_none;
  const int count = cuda_device_count(why_none);
  for (int device = 0; device < count; ++device)
    text += fmt::format("cuda {}\n{}\n", device, facts_text(cuda_device_facts(device)));
  if (count == 0) text += fmt::format("cuda\n  none: {}\n\n", why_none);
  print(text + "cpu\n" + facts_text(cpu_facts()));
  return done;
}

}  // namespace mc::detail
