// A heap, a queue, sorting and selection, for samplers.
//
// A heap or a queue keeps its items in scratch, and only its size in itself. So it starts empty wherever it is made,
// and lasts from step to step as a member of a walk's or a chain's state. Pushing to a full one, or taking from an
// empty one, changes nothing and brings a doubt.
#pragma once

#include "context.hpp"

namespace mc {

/// Gives back its least item first, by their operator<.
template <class T>
class Heap {
 public:
  Heap() = default;
  MC_INLINE explicit Heap(const Scratch<T>& memory) : memory_(memory) {}

  [[nodiscard]] MC_INLINE int size() const { return static_cast<int>(size_); }
  [[nodiscard]] MC_INLINE bool empty() const { return size_ == 0; }
  [[nodiscard]] MC_INLINE bool full() const { return size_ == memory_.size; }

  MC_INLINE void push(auto& s, const T item) {
    if (full()) return detail::Overflows::count(s);
    const auto items = s.scratch(memory_);
    // Item i is never less than its parent, (i - 1) / 2.
    detail::u32 hole = size_++;
    for (; hole > 0 && item < items[(hole - 1) / 2]; hole = (hole - 1) / 2) items[hole] = items[(hole - 1) / 2];
    items[hole] = item;
  }

  [[nodiscard]] MC_INLINE T top(auto& s) const {
    if (!empty()) return s.scratch(memory_)[0];
    detail::Overflows::count(s);
    return T{};
  }

  MC_INLINE T pop(auto& s) {
    const T least = top(s);
    if (empty()) return least;
    const auto items = s.scratch(memory_);
    const T last = items[--size_];
    detail::u32 hole = 0;
    for (detail::u32 child = 1; child < size_; hole = child, child = 2 * child + 1) {
      if (child + 1 < size_ && items[child + 1] < items[child]) ++child;
      if (!(items[child] < last)) break;
      items[hole] = items[child];
    }
    items[hole] = last;
    return least;
  }

 private:
  Scratch<T> memory_;
  detail::u32 size_ = 0;
};

/// Gives back its items in the order in which they came.
template <class T>
class Queue {
 public:
  Queue() = default;
  MC_INLINE explicit Queue(const Scratch<T>& memory) : memory_(memory) {}

  [[nodiscard]] MC_INLINE int size() const { return static_cast<int>(size_); }
  [[nodiscard]] MC_INLINE bool empty() const { return size_ == 0; }
  [[nodiscard]] MC_INLINE bool full() const { return size_ == memory_.size; }

  MC_INLINE void push(auto& s, const T item) {
    if (full()) return detail::Overflows::count(s);
    s.scratch(memory_)[wrapped(first_ + size_++)] = item;
  }

  [[nodiscard]] MC_INLINE T front(auto& s) const {
    if (!empty()) return s.scratch(memory_)[first_];
    detail::Overflows::count(s);
    return T{};
  }

  MC_INLINE T pop(auto& s) {
    const T oldest = front(s);
    if (empty()) return oldest;
    --size_;
    // An empty queue starts again at 0, so that a short one stays in the cache.
    first_ = empty() ? 0 : wrapped(first_ + 1);
    return oldest;
  }

 private:
  [[nodiscard]] MC_INLINE detail::u32 wrapped(detail::u32 place) const {
    return place < memory_.size ? place : place - memory_.size;
  }

  Scratch<T> memory_;
  detail::u32 first_ = 0, size_ = 0;
};

namespace detail {

struct Less {
  MC_INLINE bool operator()(const auto& a, const auto& b) const { return a < b; }
};

/// Puts `item` at `hole` or below it, in a heap of `size` items whose greatest is first.
template <class Items, class T, class Before>
MC_INLINE void sift_down(Items& items, int size, int hole, const T item, const Before& before) {
  for (int child = 2 * hole + 1; child < size; hole = child, child = 2 * child + 1) {
    if (child + 1 < size && before(items[child], items[child + 1])) ++child;
    if (!before(item, items[child])) break;
    items[hole] = items[child];
  }
  items[hole] = item;
}

}  // namespace detail

/// Sorts the first `count` items of scratch or of an array. Equal items may change places.
template <class Items, class Before = detail::Less>
MC_INLINE void sort(Items&& items, int count, const Before& before = {}) {
  // Insertion is quicker for a few. Heapsort needs no stack, and takes about as long in every thread of a warp.
  if (count <= 24) {
    for (int i = 1; i < count; ++i) {
      const auto item = items[i];
      int hole = i;
      for (; hole > 0 && before(item, items[hole - 1]); --hole) items[hole] = items[hole - 1];
      items[hole] = item;
    }
    return;
  }
  for (int i = count / 2; i-- > 0;) detail::sift_down(items, count, i, items[i], before);
  for (int last = count - 1; last > 0; --last) {
    const auto item = items[last];
    items[last] = items[0];
    detail::sift_down(items, last, 0, item, before);
  }
}

/// The item that sorting would put at `rank`, from 0 to count - 1. It is left there, with none greater before it and
/// none less after it. This is Hoare's selection, which takes time in proportion to `count` on average.
template <class Items, class Before = detail::Less>
MC_INLINE auto nth_smallest(Items&& items, int count, int rank, const Before& before = {}) {
  for (int low = 0, high = count - 1; low < high;) {
    const auto pivot = items[(low + high) / 2];
    int left = low, right = high;
    while (left <= right) {
      while (left < high && before(items[left], pivot)) ++left;
      while (right > low && before(pivot, items[right])) --right;
      if (left > right) break;
      const auto item = items[left];
      items[left++] = items[right];
      items[right--] = item;
    }
    // Any items between the two are equal to the pivot.
    if (right < rank) low = left;
    if (rank < left) high = right;
  }
  return items[rank];
}

}  // namespace mc
