#include "model_compiler.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <future>
#include <map>
#include <mutex>
#include <sstream>

#include "../../kernels/work/kernel_choice.hpp"
#include "../../kernels/work/variants.hpp"
#include "../plan/plan.hpp"
#include "../run/hardware.hpp"
#include "../settings/names.hpp"
#include "../system/process.hpp"
#include "../system/text_file.hpp"

extern "C" const mc::detail::HostFunctions mcsim_host_functions{.open_session = &mc::detail::open_session,
                                                                .output = &mc::Result::output,
                                                                .parameter = &mc::ResultSet::parameter,
                                                                .label = &mc::ResultSet::label};

namespace mc::detail {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_source_bytes = std::size_t{16} << 20;

/// The program that `variable` names, or else the first of the usual ones.
fs::path find_compiler(const char* variable, const std::vector<std::string>& usual) {
  const std::string named = environment(variable);
  fs::path found = find_program(named.empty() ? usual : std::vector{named});
  if (found.empty() && !named.empty())
    throw Error(fmt::format("the compiler {} that {} names was not found", named, variable));
  return found;
}

/// The architectures that this nvcc can compile for, as 90 for 9.0.
std::vector<int> architectures_of(const fs::path& nvcc) {
  const Finished listed = run_program({nvcc, "--list-gpu-arch"}, TemporaryFolder(cache_folder()));
  if (!listed.succeeded) throw Error(fmt::format("{} does not run: {}", nvcc.string(), listed.output));
  constexpr std::string_view prefix = "compute_";
  std::vector<int> known;
  std::istringstream words(listed.output);
  for (std::string word; words >> word;) {
    if (word.starts_with(prefix)) known.push_back(std::stoi(word.substr(prefix.size())));
  }
  return known;
}

bool inside(const fs::path& path, const fs::path& folder) {
  return !fs::weakly_canonical(path).lexically_relative(fs::weakly_canonical(folder)).string().starts_with("..");
}

Needs needs_of(const Options& options) {
  return {.generator = options.generator,
          .one_key = options.seeding == Seeding::subsequence,
          .antithetic = options.antithetic,
          .controls = options.control,
          .histograms = keeps_histograms(options) && !steers_draws(options),
          .covariance = options.covariance,
          .arithmetic = options.arithmetic};
}

unsigned method_of(const Options& options) {
  if (finds_indices(options)) return build_pick_freeze;
  if (tempers(options)) return build_tempered;
  return steers_draws(options) ? unsigned{build_steered} : 0;
}

/// The text of what the compiler read for a model file, other than the system's, the compiler's and the library's own
/// headers.
std::string source_of_model(const fs::path& model, const std::vector<fs::path>& inputs, const fs::path& compiler) {
  const fs::path toolkit = fs::canonical(compiler).parent_path().parent_path();
  const auto installed = [&](const fs::path& input) {
    const bool likely = input.string().starts_with("/usr/") || input.string().find("/include/") != std::string::npos ||
                        input.string().find("/include-fixed/") != std::string::npos;
    return likely && (inside(input, "/usr") || inside(input, toolkit));
  };
  const auto copy_of_ours = [](const fs::path& input) {
    return input.parent_path().filename() == "mc" && fs::exists(input.parent_path() / "mc.hpp");
  };
  std::string source;
  for (const fs::path& input : inputs) {
    if (input == model) {
      source += read_text_file(input, most_source_bytes);
    } else if (input.is_absolute() && !installed(input) && !copy_of_ours(input)) {
      source += "// " + input.filename().string() + "\n" + read_text_file(input, most_source_bytes);
    }
  }
  return source;
}

/// The library stays loaded until the program ends, since kernels and std::function objects point into it.
void* entry_of(const Compiled& compiled) {
  void* library = dlopen(compiled.library.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* entry = library != nullptr ? dlsym(library, "mcsim_entry") : nullptr;
  if (entry == nullptr) throw Error(std::string("cannot load the compiled model: ") + dlerror());
  return entry;
}

}  // namespace

ModelCompiler::ModelCompiler(Source source, const Options& options, bool traced)
    : variant_(variant_for(needs_of(options))), method_(method_of(options)) {
  std::string ignored;
  std::set<int> architectures;
  for (const int device : choose_devices(options, nullptr, ignored)) {
    device_ = device;
    architectures.insert(cuda_architecture(device));
  }
  if (!architectures.empty()) {
    why_cpu_ = choose_gpu_compiler(source, architectures);
    if (why_cpu_.empty()) return;
    if (options.backend == Backend::cuda) throw Error(why_cpu_);
  }
  choose_cpu_compiler(source, traced);
}

/// Returns why there is none, or else nothing.
std::string ModelCompiler::choose_gpu_compiler(Source source, const std::set<int>& architectures) {
  // NVRTC makes code for one architecture.
  architecture_ = *architectures.begin();
  if (source == Source::generated && architectures.size() == 1) nvrtc_ = Nvrtc::find();
  if (nvrtc_ != nullptr && nearest_architecture(nvrtc_->architectures(), architecture_) > 0) return "";
  nvrtc_.reset();
  const fs::path nvcc =
      find_compiler("MCSIM_NVCC", {"nvcc", environment("CUDA_HOME") + "/bin/nvcc", "/usr/local/cuda/bin/nvcc"});
  if (nvcc.empty()) {
    const bool may_use_nvrtc = source == Source::generated && nvrtc_major_version() > 0;
    return "nvcc, which compiles this model for the GPU, was not found; put it on PATH or set MCSIM_NVCC" +
           (may_use_nvrtc ? fmt::format(". Or name a libnvrtc.so.{} in MCSIM_NVRTC", nvrtc_major_version()) : "");
  }
  const std::vector<int> known = architectures_of(nvcc);
  command_ = {nvcc, "-std=c++20", "-O1", "-shared", "-Xcompiler=-fPIC,-fvisibility=hidden,-Werror=return-type"};
  if (variant_.arithmetic == Arithmetic::portable)
    command_.insert(command_.end(), {"-DMC_PORTABLE", "--fmad=false", "-Xcompiler=-ffp-contract=off"});
  for (const int number : architectures) {
    const int nearest = nearest_architecture(known, number);
    if (nearest == 0) {
      return fmt::format(
          "{} is too new for this GPU, whose compute capability is {}.{}; name an older one in MCSIM_NVCC",
          nvcc.string(), number / 10, number % 10);
    }
    command_.push_back(
        fmt::format("--generate-code=arch=compute_{0},code={1}_{0}", nearest, nearest == number ? "sm" : "compute"));
  }
  build_ = build_gpu_job + build_job_unit * variant_.code();
  if (method_ != 0) build_ |= method_ | build_only_wrapped;
  return "";
}

void ModelCompiler::choose_cpu_compiler(Source source, bool traced) {
  fs::path compiler = find_compiler("MCSIM_CXX", {environment("CXX"), "g++", "c++", "clang++"});
  // Zig's clang lacks this library's libstdc++, so it serves only samplers that need no standard header.
  const bool with_zig = compiler.empty() && source == Source::generated;
  if (with_zig) compiler = find_compiler("MCSIM_ZIG", {});
  if (compiler.empty()) {
    throw Error(fmt::format("this model needs a C++ compiler, and g++ was not found; install it or set MCSIM_CXX{}",
                            with_zig ? ". The Python package's extra `compiler` brings one too" : ""));
  }
  command_ = {compiler};
  if (with_zig) command_.insert(command_.end(), {"c++", "-nostdlib", "-nostdinc++", "-fno-threadsafe-statics", "-g0"});
  // A wrapper may have put -ffast-math first.
  command_.insert(command_.end(), {"-std=c++20", "-O2", "-fno-fast-math", "-ffp-contract=off", "-Wno-psabi",
                                   "-Werror=return-type", "-shared", "-fPIC", "-fvisibility=hidden"});
  // With these flags, what is not inlined into a kernel has the kernel's instructions too. Zig would otherwise compile
  // for this very processor, which a cache that several machines share could not tell from another.
  switch (best_isa()) {
    case Isa::baseline:
      build_ = build_baseline;
      if (with_zig) command_.emplace_back("-mcpu=baseline");
      break;
    case Isa::avx2:
      build_ = build_avx2;
      command_.emplace_back(with_zig ? "-mcpu=x86_64_v3" : "-mavx2");
      break;
    case Isa::avx512:
      build_ = build_avx512;
      if (with_zig) {
        command_.emplace_back("-mcpu=x86_64_v4");
      } else {
        command_.insert(command_.end(), {"-mavx512f", "-mavx512dq", "-mavx512bw", "-mavx512vl"});
      }
      break;
  }
  if (traced) build_ |= build_traced;
  if (method_ != 0) build_ |= method_ | build_only_wrapped;
  if (source == Source::generated) {
    command_.insert(command_.end(), {"-DMC_STANDALONE", "-nostdinc", "-fno-math-errno"});
    if (variant_.arithmetic == Arithmetic::portable) command_.emplace_back("-DMC_PORTABLE");
  } else if (traced) {
    command_.emplace_back("-DMC_CHECK_INDICES");
  }
}

Compiled ModelCompiler::compile(const std::string& source) const {
  return compile_cached({command_, source, (build_ & build_gpu_job) != 0 ? "entry.cu" : "entry.cpp"});
}

const KernelTable& ModelCompiler::load(const GeneratedSampler& sampler, u32 held) const {
  if (nvrtc_ != nullptr) return load_with_nvrtc(sampler, {method_, held});
  const Compiled compiled = compile(fmt::format(R"(#include <mc/model/instantiate.hpp>
{}
extern "C" __attribute__((visibility("default"))) const mc::detail::KernelTable* mcsim_entry() {{
  return &mc::detail::kernel_table<Sampler, Real, {}U, {}>();
}}
)",
                                                sampler_source(sampler), build_, held));
  return *reinterpret_cast<const KernelTable* (*)()>(entry_of(compiled))();
}

const KernelTable& ModelCompiler::load_with_nvrtc(const GeneratedSampler& sampler, const Wrapping& wrapping) const {
  struct Loaded {
    /// The table of the sampler, and of what runs: that again, or one that wraps it.
    KernelTable own, table;
    std::string compiler;
    std::vector<std::string> cubins;
  };
  // What is loaded stays until the program ends, and is loaded once.
  static auto& all = *new std::map<std::string, Loaded>;
  static std::mutex lock;
  const std::lock_guard guard(lock);
  const std::string target =
      fmt::format("{} {}\n", nvrtc_->name(), fmt::join(nvrtc_->flags(architecture_, variant_.arithmetic), " "));
  const Wrapper wrapper = wrapper_for(sampler.facts, wrapping);
  const std::string key = target + kernel_source(sampler, variant_, wrapping);
  if (const auto found = all.find(key); found != all.end() && found->second.table.has_gpu_code())
    return found->second.own;

  const VariantList variants = job_variants(wrapper.facts, variant_);
  std::vector<std::future<std::string>> cubins;
  cubins.reserve(variants.size);
  for (u32 i = 0; i < variants.size; ++i) {
    cubins.push_back(std::async(std::launch::async, [&, source = kernel_source(sampler, variants.item[i], wrapping)] {
      return make_cached(target + source, [&](const fs::path& headers) {
        return nvrtc_->compile(source, headers, architecture_, variant_.arithmetic);
      });
    }));
  }
  Loaded& loaded = all[key];
  loaded.compiler = nvrtc_->name();
  loaded.cubins.clear();
  for (auto& cubin : cubins) loaded.cubins.push_back(cubin.get());
  KernelTable table{wrapper.facts, loaded.compiler.c_str()};
  for (u32 i = 0; i < variants.size; ++i) load_cubin(device_, loaded.cubins[i], variants.item[i], table);
  loaded.table = table;
  loaded.own = wrapper.place != nullptr ? KernelTable{sampler.facts} : table;
  if (wrapper.place != nullptr) loaded.own.*wrapper.place = &loaded.table;
  return loaded.own;
}

LoadedModel ModelCompiler::load_file(const fs::path& path, bool single) const {
  try {
    read_text_file(path, most_source_bytes);
  } catch (const InputError& error) {
    throw InputError("model", error.what());
  }
  const std::string name = fs::canonical(path);
  if (name.find_first_of("\"\\\n\r") != std::string::npos) {
    throw InputError(
        "model", in_quotes(name) + " cannot be included: move it to a path without quotes, backslashes or line breaks");
  }
  const Compiled compiled = compile(fmt::format(R"(#define MC_MODEL_FILE
#include <mc/model_file.hpp>
#include "{}"
extern "C" __attribute__((visibility("default"))) mc::detail::ModelMaker mcsim_entry(const mc::detail::HostFunctions* host) {{
  if (mc::detail::host_functions == nullptr) mc::detail::host_functions = host;
  return [] {{ return mc::detail::default_instance<{}, {}U, Model>(); }};  // a model file must define Model
}}
)",
                                                name, single ? "float" : "double", build_));
  return {.make = reinterpret_cast<ModelEntry>(entry_of(compiled))(&mcsim_host_functions),
          .source = source_of_model(name, compiled.inputs, command_.front())};
}

}  // namespace mc::detail
