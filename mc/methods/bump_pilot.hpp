// Chooses how far to move a parameter for its derivatives, and finds the outputs that jump as it moves.
#pragma once

#include "variation.hpp"

namespace mc::detail {

/// For one sweep point. It has the pilots' own seed, so every shard and seed of a config finds the same.
class BumpPilot {
 public:
  /// Its arguments must outlive it.
  BumpPilot(const Plan& plan, std::size_t point, const LegPreparer& preparer, Executor& executor);

  /// The widest bump that the model takes, and over which its means are nearly parabolas. It is to both sides if it can
  /// be. Throws InputError if there is none.
  Bump choose(const std::string& key);

  /// As Legs has them.
  [[nodiscard]] const std::vector<double>& ranges() const { return ranges_; }
  [[nodiscard]] u64 evaluations() const { return evaluations_; }

 private:
  /// [sample][output value].
  using Samples = std::vector<double>;

  struct Found {
    Bump bump;
    /// Whether any value moved with it.
    bool moves = false;
  };

  /// Why the model refused the first bump that it did.
  struct Refusal {
    std::string text;
    bool needs_whole_number = false;
  };

  Samples draw(const std::optional<Move>& move, u32 streams, u32 length);
  void look_at_tails(u32 samples);
  /// Nothing if the model takes no bump on this scale; `refusal` then says why.
  std::optional<Found> search(const std::string& key, double value, double scale, Refusal& refusal);
  [[nodiscard]] Found judge(Bump bump, const std::map<int, const Samples*>& legs) const;
  /// At each of a wide bump's offsets, and at 0. Throws InputError if the model fails at any of its legs.
  std::map<int, const Samples*> try_bump(const std::string& key, const Bump& bump);

  const Plan& plan_;
  std::size_t point_;
  const LegPreparer& preparer_;
  Executor& executor_;
  u32 samples_ = 0;
  u64 evaluations_ = 0;
  /// The values that some derivative comes from, and whether each is taken to jump with any parameter.
  std::vector<u32> values_;
  std::vector<bool> suspect_;
  std::vector<double> ranges_;
  Samples unmoved_;
  /// By the value of the parameter in hand.
  std::map<double, Samples> moved_;
};

}  // namespace mc::detail
