// Running one function on several threads.
#pragma once

#include <atomic>
#include <exception>
#include <thread>
#include <vector>

namespace mc::detail {

/// Numbered tasks that threads take in turn.
class TaskQueue {
 public:
  explicit TaskQueue(std::size_t tasks) : tasks_(tasks) {}

  bool take(std::size_t& task) {
    task = next_.fetch_add(1, std::memory_order_relaxed);
    return task < tasks_;
  }

  /// Calls worker(number) on up to `threads` threads, this one included. If one throws, the others get no more tasks
  /// and the exception is thrown from here.
  template <class Worker>
  void run(std::size_t threads, const Worker& worker) {
    std::vector<std::exception_ptr> failures(std::min(threads, tasks_));
    const auto guarded = [&](std::size_t number) {
      try {
        worker(number);
      } catch (...) {
        failures[number] = std::current_exception();
        next_ = tasks_;
      }
    };
    {
      std::vector<std::jthread> others;
      for (std::size_t number = 1; number < failures.size(); ++number) others.emplace_back(guarded, number);
      if (!failures.empty()) guarded(0);
    }
    for (const auto& failure : failures) {
      if (failure) std::rethrow_exception(failure);
    }
  }

 private:
  std::size_t tasks_;
  std::atomic<std::size_t> next_ = 0;
};

/// Calls body(task) for every task.
template <class Body>
void parallel_for(std::size_t tasks, std::size_t threads, const Body& body) {
  TaskQueue queue(tasks);
  queue.run(threads, [&](std::size_t /*worker*/) {
    for (std::size_t task = 0; queue.take(task);) body(task);
  });
}

}  // namespace mc::detail
