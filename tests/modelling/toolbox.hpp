// A model file that uses one tool of the model API at a time. Each part says what it returns.
#include <mc/mc.hpp>

template <class Real>
struct Model {
  enum class Part { structs, heap, sort, mesh, paths, fault };
  Part part = Part::structs;
  int count = 7, room = 200;
  std::vector<double> dates{0.1, 0.15, 1, 3};
  std::vector<std::vector<double>> correlations;

  void describe(mc::Description& d) {
    d.choice("part", part, "", {"structs", "heap", "sort", "mesh", "paths", "fault"});
    d.parameter("count", count, "");
    d.parameter("room", room, "");
    d.parameter("dates", dates, "");
    d.parameter("correlations", correlations, "");
  }

  struct Colour {
    unsigned char red, green, blue;
  };
  struct Point {
    float x, y, z;
  };
  struct alignas(16) Keyed {
    double key;
    int order;
    MC_HD bool operator<(const Keyed& other) const { return key < other.key; }
  };

  struct Sampler {
    static constexpr mc::Hints hints{.long_samples = true};
    Part part;
    int count;
    mc::Scratch<Colour> colours;
    mc::Scratch<short> shorts;
    mc::Scratch<Point> points;
    mc::Scratch<Keyed> keyed;
    mc::Scratch<Real> numbers;
    mc::Tally<3> mesh;
    mc::Brownian<Real, 4> motion;
    mc::Fault unlucky;

    /// Every member counts the stream's samples in steps of its own. Returns how many disagree, and that count.
    MC_HD auto structs(auto& s) const {
      const int seen = s.scratch(shorts)[0] + 1;
      int wrong = reinterpret_cast<std::size_t>(&s.scratch(keyed)[1]) % 16 == 0 ? 0 : 1;
      for (int i = 0; i < count; ++i) {
        Point& point = s.scratch(points)[i];
        point = {point.x + 1, point.y + static_cast<float>(i), point.z - 1};
        s.scratch(colours)[i].blue += 2;
        s.scratch(colours)[i].red += 1;
        s.scratch(keyed)[i].order += i;
        s.scratch(shorts)[i] += 1;
      }
      for (int i = 0; i < count; ++i) {
        const Point point = s.scratch(points)[i];
        const Colour colour = s.scratch(colours)[i];
        wrong +=
            point.x == -point.z && static_cast<int>(point.x) == seen && static_cast<int>(point.y) == seen * i ? 0 : 1;
        wrong += colour.red == seen && colour.green == 0 && colour.blue == 2 * seen ? 0 : 1;
        wrong += s.scratch(keyed)[i].order == seen * i && s.scratch(shorts)[i] == seen ? 0 : 1;
      }
      return mc::values(Real(wrong), Real(seen), Real(0));
    }

    /// Pops that were out of order; the third least of the uniforms; and the sum of their places in the order of
    /// pushing.
    MC_HD auto heap(auto& s) const {
      mc::Heap<Keyed> least_first(keyed);
      for (int i = 0; i < count; ++i) least_first.push(s, {s.uniform(), i});
      double wrong = 0, third = 0, last = 0, orders = 0;
      for (int i = 0; !least_first.empty(); ++i) {
        const Keyed next = least_first.pop(s);
        wrong += next.key < last ? 1 : 0;
        third = i == 2 ? next.key : third;
        last = next.key;
        orders += next.order;
      }
      return mc::values(Real(wrong), Real(third), Real(orders));
    }

    /// Faults in selecting from and sorting dice, which have many ties; and the greatest of some uniforms.
    MC_HD auto sort(auto& s) const {
      const auto items = s.scratch(numbers);
      Real total = 0;
      for (int i = 0; i < count; ++i) total += items[i] = Real(s.integer(6));
      const int rank = s.integer(count);
      const Real chosen = mc::nth_smallest(items, count, rank);
      int wrong = 0;
      for (int i = 0; i < count; ++i) wrong += (i < rank ? items[i] > chosen : items[i] < chosen) ? 1 : 0;
      mc::sort(items, count);
      for (int i = 0; i < count; ++i) wrong += i > 0 && items[i] < items[i - 1] ? 1 : 0;
      for (int i = 0; i < count; ++i) total -= items[i];
      wrong += items[rank] == chosen && total == 0 ? 0 : 1;
      for (int i = 0; i < count; ++i) items[i] = s.uniform();
      mc::sort(items, count, [](Real a, Real b) { return a > b; });
      return mc::values(Real(wrong), items[0], Real(0));
    }

    /// Scores points that are even over [0, 4) x [0, 5) x [-1, 2), with their height as the weight.
    MC_HD auto score(auto& s) const {
      const Real x = s.uniform(0, 4), y = s.uniform(0, 5), z = s.uniform(-1, 2);
      s.score(mesh, x, y, z, z + 1);
      return mc::values(x, y, z);
    }

    /// Products whose means are covariances: of the last factor at the end with itself, with the second at the second
    /// date, and with the third at the end.
    MC_HD auto paths(auto& s) const {
      Real early = 0, third = 0, last = 0;
      s.path(motion, [&](int i, Real /*first*/, Real b, Real c, Real d) {
        early += i < 2 ? motion.intervals[i].sd * b : 0;
        third += motion.intervals[i].sd * c;
        last += motion.intervals[i].sd * d;
      });
      return mc::values(last * last, last * early, last * third);
    }

    MC_HD auto operator()(auto& s) const {
      if (part == Part::structs) return structs(s);
      if (part == Part::heap) return heap(s);
      if (part == Part::sort) return sort(s);
      if (part == Part::mesh) return score(s);
      if (part == Part::paths) return paths(s);
      return mc::values(s.index() == 13 ? s.fail(unlucky) : Real(1), Real(0), Real(0));
    }
  };

  Sampler prepare(mc::Setup& setup) const {
    const mc::Tally<3> mesh =
        setup.tally("mesh", "", {"x", {0, 1, 3}}, mc::Axis::bins("y", 1, 4, 3), mc::Axis::bins("z", 0, 1, 4));
    setup.fault("this is never raised");
    return {part,
            count,
            setup.scratch<Colour>(count),
            setup.scratch<short>(count),
            setup.scratch<Point>(count),
            setup.scratch<Keyed>(room),
            setup.scratch<Real>(count),
            setup.per_size(mesh),
            setup.brownian<Real, 4>(dates, correlations),
            setup.fault("it is unlucky")};
  }
};
