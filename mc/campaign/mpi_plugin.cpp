#include "mpi_plugin.hpp"

#include <mpi.h>

#include <algorithm>
#include <chrono>
#include <mutex>
#include <stdexcept>
#include <string>
#include <thread>

namespace mc::detail {
namespace {

/// MPI counts in int, so a long message goes in parts, ended by a short one.
constexpr std::size_t part_words = std::size_t{1} << 26;

void check(int status) {
  if (status == MPI_SUCCESS) return;
  std::string text(MPI_MAX_ERROR_STRING, '\0');
  int length = 0;
  MPI_Error_string(status, text.data(), &length);
  throw std::runtime_error("MPI failed: " + text.substr(0, length));
}

class MpiRanks final : public Ranks {
 public:
  MpiRanks() {
    int provided = 0;
    check(MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided));
    if (provided < MPI_THREAD_SERIALIZED)
      throw std::runtime_error("this MPI cannot be called from several threads in turn");
    check(MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN));
    check(MPI_Comm_rank(MPI_COMM_WORLD, &rank));
    check(MPI_Comm_size(MPI_COMM_WORLD, &size));
    MPI_Comm node = MPI_COMM_NULL;
    check(MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node));
    check(MPI_Comm_rank(node, &local_rank));
    check(MPI_Comm_free(&node));
  }
  MpiRanks(const MpiRanks&) = delete;
  MpiRanks& operator=(const MpiRanks&) = delete;
  ~MpiRanks() override { MPI_Finalize(); }

  void send(int to, const std::vector<std::uint64_t>& words) override {
    for (std::size_t sent = 0; sent <= words.size(); sent += part_words) {
      const int count = static_cast<int>(std::min(part_words, words.size() - sent));
      complete([&](MPI_Request* request) {
        return MPI_Isend(words.data() + sent, count, MPI_UINT64_T, to, 0, MPI_COMM_WORLD, request);
      });
    }
  }

  std::vector<std::uint64_t> receive(int from) override {
    std::vector<std::uint64_t> words;
    for (int count = part_words; count == part_words;) {
      poll([&](int& arrived) {
        MPI_Status status;
        check(MPI_Iprobe(from, 0, MPI_COMM_WORLD, &arrived, &status));
        if (arrived != 0) check(MPI_Get_count(&status, MPI_UINT64_T, &count));
      });
      words.resize(words.size() + count);
      std::uint64_t* to = words.data() + words.size() - count;
      complete(
          [&](MPI_Request* request) { return MPI_Irecv(to, count, MPI_UINT64_T, from, 0, MPI_COMM_WORLD, request); });
    }
    return words;
  }

  void abort(int status) override {
    const std::lock_guard guard(lock_);
    MPI_Abort(MPI_COMM_WORLD, status);
  }

 private:
  /// Sleeps between tries, since MPI's own waiting would take a core from the sampling.
  template <class Try>
  void poll(const Try& attempt) {
    for (int finished = 0, tries = 0; finished == 0; tries = std::min(tries + 1, 100)) {
      if (tries > 4) std::this_thread::sleep_for(std::chrono::microseconds(10 * tries));
      const std::lock_guard guard(lock_);
      attempt(finished);
    }
  }

  template <class Start>
  void complete(const Start& start) {
    MPI_Request request = MPI_REQUEST_NULL;
    poll([&](int& finished) {
      if (request == MPI_REQUEST_NULL) check(start(&request));
      check(MPI_Test(&request, &finished, MPI_STATUS_IGNORE));
    });
  }

  std::mutex lock_;
};

}  // namespace
}  // namespace mc::detail

extern "C" mc::detail::Ranks* mcsim_start_mpi() { return new mc::detail::MpiRanks; }
