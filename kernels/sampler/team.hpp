// A team: the GPU threads that run one chain together. On the CPU it is one thread, and its loops are plain ones.
//
// Every thread runs the whole step, with its own copy of the state, the local variables and the generator, and so
// finds the same values. Only the items of for_each() and sum() are shared out. What the rest of a step does to the
// world must act once:
//  - Scores and outputs are left to the first thread.
//  - Scratch is the same memory for all. A warp reads and writes it in step, so even `x[i] += 1` acts once. Several
//    warps would not, so at the first such index all but one leave, until the next launch. No bit depends on the size.
#pragma once

#include "../../rng/block_source.hpp"
#include "handles.hpp"

namespace mc::detail {

class Team {
 public:
  static constexpr u32 warp = 32, largest = 256;
  /// The shared memory that sum() needs.
  static constexpr u32 sum_bytes = largest * sizeof(double);

  /// This thread's number, and how many there are: 1, or whole warps.
  u32 rank = 0, size = 1;
  void* partial_sums = nullptr;
  /// The most items that one call has had.
  int most_items = 0;

  /// Whether this thread acts on the world: within an item each does, and outside only the first.
  [[nodiscard]] MC_INLINE bool acts() const { return within_item_ || rank == 0; }

  /// Outside an item, waits for the other threads, which then see what this one wrote.
  MC_INLINE void settle() const {
#ifdef __CUDA_ARCH__
    if (!within_item_) __syncthreads();
#endif
  }

  /// Comes before a reference into scratch is handed out.
  MC_INLINE void keep_in_step() {
#ifdef __CUDA_ARCH__
    if (within_item_) return;
    if (rank >= warp) asm volatile("exit;");  // a barrier does not wait for a thread that has ended
    size = mc::min(size, +warp);
    __syncwarp();
#endif
  }

  /// Within an item, this and sum() are plain loops.
  template <class Body>
  MC_INLINE void for_each(int count, const Body& body) {
    if (within_item_) {
      for (int i = 0; i < count; ++i) body(i);
      return;
    }
    begin_items(count);
    MC_NO_UNROLL
    for (auto i = static_cast<int>(rank); i < count; i += static_cast<int>(size)) body(i);
    end_items();
  }

  /// The order is that of the largest team. Partial sum p adds terms p, p + 256, ... in turn; then partial sums
  /// w, w + 32, ... are added in turn for each w below 32; and those 32 are added by halves.
  template <class T, class Term>
  MC_INLINE T sum(int count, const Term& term) {
    static_assert(sizeof(T) <= sizeof(double));
    if (within_item_) {
      T total = 0;
      for (int i = 0; i < count; ++i) total += term(i);
      return total;
    }
    const int used = count < int{largest} ? (mc::max(count, 1) + 31) / 32 * 32 : int{largest};
    begin_items(count);
#ifdef __CUDA_ARCH__
    T* partial = static_cast<T*>(partial_sums);
    MC_NO_UNROLL
    for (auto p = static_cast<int>(rank); p < used; p += static_cast<int>(size)) {
      T own = 0;
      MC_NO_UNROLL
      for (int i = p; i < count; i += int{largest}) own += term(i);
      partial[p] = own;
    }
#else
    T partial[largest];
    for (int p = 0; p < used; ++p) partial[p] = 0;
    for (int first = 0; first < count; first += int{largest}) {
      const int terms = mc::min(count - first, int{largest});
      for (int p = 0; p < terms; ++p) partial[p] += term(first + p);
    }
#endif
    end_items();
    const T total = add_up(partial, used);
    settle();
    return total;
  }

 private:
  MC_INLINE void begin_items(int count) {
#ifdef __CUDA_ARCH__
    __syncwarp();
#endif
    most_items = mc::max(most_items, count);
    within_item_ = true;
  }

  MC_INLINE void end_items() {
    within_item_ = false;
    settle();
  }

  template <class T>
  [[nodiscard]] MC_INLINE T add_up(T* partial, int used) const {
#ifdef __CUDA_ARCH__
    if (size >= warp) {
      T total = partial[rank % warp];
      MC_UNROLL
      for (int first = warp; first < int{largest}; first += warp) {
        if (first < used) total += partial[first + rank % warp];
      }
      MC_UNROLL
      for (int half = warp / 2; half > 0; half /= 2) total += __shfl_xor_sync(0xffffffff, total, half);
      return total;
    }
#endif
    for (int first = warp; first < used; first += int{warp}) {
      for (int w = 0; w < int{warp}; ++w) partial[w] += partial[first + w];
    }
    for (int half = warp / 2; half > 0; half /= 2) {
      for (int w = 0; w < half; ++w) partial[w] += partial[w + half];
    }
    return partial[0];
  }

  bool within_item_ = false;
};

/// A team's scratch, which is contiguous.
template <class T>
class TeamScratch {
 public:
  MC_INLINE TeamScratch(void* first, u32 size, Team& team)
      : first_(static_cast<T*>(first)), size_(size), team_(&team) {}

  MC_INLINE T& operator[](std::size_t i) const {
    team_->keep_in_step();
    return item(i);
  }
  /// Unlike an index, these two keep all of the team at work.
  [[nodiscard]] MC_INLINE T get(std::size_t i) const {
    const T value = item(i);
    team_->settle();
    return value;
  }
  MC_INLINE void set(std::size_t i, const T& value) const {
    if (team_->acts()) item(i) = value;
    team_->settle();
  }
  [[nodiscard]] MC_INLINE u32 size() const { return size_; }

 private:
  [[nodiscard]] MC_INLINE T& item(std::size_t i) const {
    check_index(i, size_, "its scratch memory");
    return first_[i];
  }

  T* first_;
  u32 size_;
  Team* team_;
};

/// Philox for one item. The key and the upper half of the counter are a block of the chain's own stream, which is new
/// for each call. The lower half is the number of the item's block, and then the item's own.
struct ItemEngine {
  static constexpr Generator generator = Generator::philox;
  using Mark = u32;

  Block call{};
  u32 item = 0, blocks = 0;

  MC_INLINE Block next_block() {
    return Philox::encrypt({{blocks++, item, call.word[2], call.word[3]}}, call.word[0], call.word[1]);
  }
};

/// The draws of one item. `Whole` is the source of its chain.
template <class Whole>
class ItemSource : public BlockSource<typename Whole::Real, ItemEngine, false> {
 public:
  using Base = BlockSource<typename Whole::Real, ItemEngine, false>;

  MC_INLINE ItemSource(Whole& whole, const Block& call, int item) : whole_(&whole) {
    this->engine() = {call, static_cast<u32>(item), 0};
  }

  MC_INLINE auto bits() {
    const auto draw = Base::bits();
    if constexpr (ReportsDraws<Whole>) whole_->report_bits(draw);
    return draw;
  }
  MC_INLINE auto normal() {
    const auto draw = Base::normal();
    if constexpr (ReportsDraws<Whole>) whole_->report_normal(draw);
    return draw;
  }
  [[nodiscard]] MC_INLINE Team& team() const { return whole_->team(); }

 private:
  Whole* whole_;
};

/// A chain's source, with the team that shares it.
template <class Source>
class TeamSource : public Source {
 public:
  using Item = ItemSource<TeamSource>;

  MC_INLINE explicit TeamSource(const Source& source) : Source(source) {}
  [[nodiscard]] MC_INLINE Team& team() const { return team_; }

  /// Lives as long as a call. An item that drew from the chain's source, as it must not, would leave the threads out of
  /// step, and they could then wait for each other for ever. So that is undone, and the team's pilot finds the fault.
  class InStep {
   public:
    MC_INLINE explicit InStep(TeamSource& source) : source_(source), before_(source) {}
    InStep(const InStep&) = delete;
    InStep& operator=(const InStep&) = delete;
    MC_INLINE ~InStep() {
      if (source_.team_.size > 1) static_cast<Source&>(source_) = before_;
    }

   private:
    TeamSource& source_;
    Source before_;
  };

  /// The next whole block of the stream, for the items of one call.
  MC_INLINE Block begin_call() {
    if constexpr (ReportsDraws<Source>) this->be_heard(false);
    this->fresh();
    Block block{};
    MC_UNROLL
    for (int i = 0; i < draws_per_block<typename Source::Real>; ++i) {
      if constexpr (is_single<typename Source::Real>) {
        block.word[i] = this->bits();
      } else {
        const u64 draw = this->bits();
        block.word[2 * i] = high_half(draw);
        block.word[2 * i + 1] = low_half(draw);
      }
    }
    if constexpr (ReportsDraws<Source>) this->be_heard(true);
    return block;
  }

 private:
  mutable Team team_;
};

/// The source of a team's step, or of one of its items; and only the first of those.
template <class Source>
concept InTeam = requires(Source& source) {
  source.team();
};
template <class Source>
concept SharesItems = requires {
  typename Source::Item;
};

}  // namespace mc::detail
