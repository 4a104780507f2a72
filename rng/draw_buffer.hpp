// The CPU's draws: SIMD code fills a buffer for one stream, or for one stream a lane, and models read from it.
#pragma once

#include "base/isa.hpp"
#include "streams.hpp"

namespace mc::detail {

/// The functions that a model calls are virtual. One that was compiled at run time so reaches them through the buffer
/// that it is given, and needs no symbol from the program that loaded it.
template <class Real>
class DrawBuffer {
 public:
  using Bits = std::conditional_t<sizeof(Real) == 4, u32, u64>;
  static constexpr int rows = 16 / sizeof(Real);
  static constexpr int entries = 128;
  static constexpr int most_lanes = 16;
  /// A row ends in spare columns, where a source keeps the rest of a block while the buffer is filled again.
  static constexpr int row_size = entries + most_lanes;

  /// The draws and the normals of a run of blocks: [place in the block][block * lanes + lane].
  alignas(64) Bits bits[rows][row_size];
  alignas(64) Real normals[rows][row_size];

  /// What a draw gives as an exponential, and as an angle. For a model without lanes, these too are made by SIMD code,
  /// a row at a time when first asked for. A bit of `*_rows` is set for each row that is made.
  alignas(64) Real exponentials[rows][row_size], sines[rows][row_size], cosines[rows][row_size];
  u32 exponential_rows = 0, angle_rows = 0;
  virtual void make_exponentials(int row);
  virtual void make_angles(int row);

  /// The blocks of each stream that the buffer holds: [first, end). Under Sobol a block is one dimension.
  u64 first = 0, end = 0;
  /// The blocks before this have normals.
  u64 normals_end = 0;
  /// Where a source carries on after its last call.
  u64 position = 0;

  DrawBuffer(Isa isa, Generator generator, int lanes) : isa_(isa), generator_(generator), lanes_(lanes) {}
  virtual ~DrawBuffer() = default;

  /// Starts a stream in each lane.
  void open(const State* states, const u32* first_points);

  /// Says that streams are likely to end after so many blocks, so that short ones need not fill all the buffer.
  void expect(u64 blocks) { expected_end_ = blocks; }

  /// Under Sobol, moves every lane to the first dimension of its sample with this number. The last ended at `used`,
  /// but may have passed over some before that.
  void seek_point(u32 sample, u64 used) {
    usual_dimensions_ = used < end ? used : end;
    sample_ = sample;
    first = end = normals_end = 0;
  }

  /// Makes the buffer hold `block`, with its normals if asked.
  virtual void fetch(u64 block, bool with_normals);

  /// Blocks are fetched in order, except that this one may be asked for again.
  void keep_from(u64 block) { kept_block_ = block; }

  /// The first lane's state when it has used `blocks` blocks.
  [[nodiscard]] State state_at(u64 blocks) const;

  [[nodiscard]] bool quasi() const { return generator_ == Generator::sobol; }

 private:
  struct Checkpoint {
    State states[most_lanes];
    u64 block;
  };

  [[nodiscard]] int filled() const { return static_cast<int>(end - first) * lanes_; }
  void fill_philox();
  template <class Recurrence>
  void fill_sequential(u64 block);
  void fill_sobol();
  void make_normals();

  Isa isa_;
  Generator generator_;
  int lanes_;
  u32 sample_ = 0;
  u32 first_points_[most_lanes]{};
  /// Under Sobol: the dimensions that the last sample took; and the scrambles of the first entries, so many of them.
  u64 usual_dimensions_ = 0;
  Sobol::Scramble scrambles_[entries]{};
  int known_scrambles_ = 0;
  u64 kept_block_ = ~u64{0}, expected_end_ = ~u64{0};
  /// XORWOW and MRG32k3a only run forward: their states at the buffer's end, at its start, and before the kept block.
  /// Philox and Sobol keep their opening states in the first.
  Checkpoint at_end_{}, at_first_{}, at_kept_{};
  /// Philox's subsequence and key, for as many entries as a vector holds; and then their places, which with one lane
  /// are the same for every stream.
  bool has_places_ = false;
  alignas(64) u64 philox_[5][most_lanes]{};
};

extern template class DrawBuffer<float>;
extern template class DrawBuffer<double>;

}  // namespace mc::detail
