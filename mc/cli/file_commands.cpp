// mcsim show, merge and report: the commands that read result files. None of them runs a model's code.

#include "../file/merge.hpp"
#include "../format/seeding_output.hpp"
#include "../format/text_output.hpp"
#include "../report/page.hpp"
#include "../system/output_file.hpp"
#include "commands.hpp"

namespace mc::detail {
namespace {

void print_results(const Run& run, const Report& report, const Arguments& arguments) {
  if (arguments.has("json")) {
    print(json_text(run, report));
  } else if (arguments.has("csv")) {
    print(csv_text(run, report));
  } else {
    print(summary_text(run, report));
  }
  tell_warnings(report.warnings);
}

}  // namespace

void tell_written(const OutputFile& file) {
  tell("note", "wrote " + file.path().string() +
                   (file.backup().empty() ? "" : "; the older file of that name is now " + file.backup().string()));
}

int show_command(const Program& /*program*/, const Arguments& arguments) {
  const int forms =
      (arguments.has("json") ? 1 : 0) + (arguments.has("csv") ? 1 : 0) + (arguments.has("config") ? 1 : 0);
  if (forms > 1) throw InputError("give one of --json, --csv and --config");
  const FileContent content = read_any(arguments.operands[0]);
  if (const auto* seeding = std::get_if<SeedingJson>(&content)) {
    if (forms > 0 && !arguments.has("json"))
      throw InputError("this file holds a seeding test, which has no --csv or --config form");
    print(arguments.has("json") ? seeding->text : seeding_text(seeding_from_json(seeding->text)));
  } else if (arguments.has("config")) {
    print(rerun_config(std::get<Run>(content)));
  } else {
    print_results(std::get<Run>(content), estimate(std::get<Run>(content)), arguments);
  }
  return done;
}

int merge_command(const Program& /*program*/, const Arguments& arguments) {
  if (!arguments.has("output")) throw InputError("-o is missing; give the merged file's name");
  OutputFile file(arguments.value("output"), !arguments.has("overwrite"));
  const Run merged = merge_files(arguments.operands);
  const Report report = estimate(merged);
  file.write(encode(merged, report));
  print_results(merged, report, arguments);
  tell_written(file);
  return done;
}

int report_command(const Program& /*program*/, const Arguments& arguments) {
  const std::filesystem::path result = arguments.operands[0];
  const FileContent content = read_any(result);
  const std::filesystem::path path = arguments.has("output") ? std::filesystem::path(arguments.value("output"))
                                                             : result.filename().replace_extension(".html");
  std::error_code ignored;
  if (std::filesystem::equivalent(path, result, ignored))
    throw InputError("the page would replace the result; choose another name with -o");
  OutputFile file(path, !arguments.has("overwrite"));
  if (const auto* seeding = std::get_if<SeedingJson>(&content)) {
    file.write(seeding_page(seeding_from_json(seeding->text)));
  } else {
    const Run& run = std::get<Run>(content);
    std::optional<std::size_t> point;
    if (arguments.has("point")) point = arguments.count("point", 0, 0, run.plan.sweep.size() - 1);
    file.write(run_page(run, result.filename(), point));
  }
  tell_written(file);
  return done;
}

}  // namespace mc::detail
