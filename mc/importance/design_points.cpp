// Hasofer and Lind's search, from many starts. With the score g and its gradient at z, a step goes to the point nearest
// the origin at which g would be 0 if it were linear: (gradient . z - g) gradient / |gradient|^2.
#include <algorithm>

#include "searches.hpp"

namespace mc::detail {
namespace {

constexpr Index most_starts = 2000, most_steps = 12;
constexpr std::size_t most_design_points = 64;
/// One unit Gaussian serves points that are nearer than this.
constexpr double same_place = 1.5;

struct Search {
  Vector point, last_move;
  /// Halved whenever a move turns back, as moves do on a surface that curves sharply.
  double damping = 1;
  /// How far the last evaluated point was from where the score is 0.
  double off_surface = infinity;
  bool moving = true;

  /// `scores` are those at the point, and then at `distance` from it along each axis.
  void step(const Numbers& scores, double distance) {
    constexpr double longest_move = 10;
    const Vector gradient = (scores.tail(point.size()) - scores[0]) / distance;
    const double slope = gradient.norm();
    moving = slope > 0 && slope < infinity;
    off_surface = moving ? std::abs(scores[0]) / slope : infinity;
    if (!moving) return;
    const Vector move = (gradient.dot(point) - scores[0]) / slope / slope * gradient - point;
    if (last_move.size() > 0 && move.dot(last_move) < 0) damping /= 2;
    // The first move also sheds all of the start that does not matter, which in many dimensions is long.
    point += (last_move.size() > 0 ? std::min(damping, longest_move / move.norm()) : 1) * move;
    // A normal's tail beyond 40 is less than any double, so such a search has strayed.
    if (point.norm() > 40) point *= longest_move / point.norm();
    last_move = move;
    moving = move.norm() > 0.05;
  }
};

bool near_any(const std::vector<Vector>& points, const Vector& point, double distance) {
  return std::ranges::any_of(points, [&](const Vector& other) { return (other - point).norm() < distance; });
}

/// Takes the searches on side by side, until each has settled or has come to a point that is known.
void follow(Prober& prober, std::vector<Search>& searches, const std::vector<Vector>& known, double budget) {
  const Index size = prober.dimensions();
  const double distance = prober.single() ? 1e-2 : 1e-4;
  for (Index step = 0; step < most_steps; ++step) {
    const Rows moving = rows_where(std::ssize(searches), [&](Index i) { return searches[i].moving; });
    const Index evaluations = std::ssize(moving) * (size + 1);
    if (moving.empty() || !prober.affords(evaluations, budget)) return;
    Matrix points(evaluations, size);
    for (Index i = 0; i < std::ssize(moving); ++i) {
      points.middleRows(i * (size + 1), size + 1).rowwise() = searches[moving[i]].point.transpose();
      points.middleRows(i * (size + 1) + 1, size).diagonal().array() += distance;
    }
    const Numbers scores = prober.evaluate(std::move(points)).scores;
    for (Index i = 0; i < std::ssize(moving); ++i) {
      Search& search = searches[moving[i]];
      search.step(scores.segment(i * (size + 1), size + 1), distance);
      if (near_any(known, search.point, same_place / 3)) {
        search.moving = false;
        search.off_surface = infinity;  // so that it adds no point
      }
    }
  }
}

/// Follows the searches, and adds the points at which they settle that are new. Returns whether any was.
bool add_ends(Prober& prober, std::vector<Search> searches, std::vector<Vector>& found, double budget) {
  follow(prober, searches, found, budget);
  std::ranges::stable_sort(searches, {}, [](const Search& search) { return search.point.norm(); });
  const std::size_t before = found.size();
  for (const Search& search : searches) {
    if (search.off_surface <= 0.3 && !near_any(found, search.point, same_place)) found.push_back(search.point);
  }
  return found.size() > before;
}

/// Near the origin, the least of several margins is the one with the smallest units, and every search follows that.
/// So more start from far points that fail, though they are beyond no known design point's tangent plane.
void search_from_far_failures(Prober& prober, std::vector<Vector>& found) {
  constexpr Index count = 400, patience = 8;
  constexpr double budget = 0.3;
  if (found.empty() || !prober.affords(count, budget)) return;
  const double nearest = std::ranges::min(found, {}, [](const Vector& point) { return point.norm(); }).norm();
  // One in 15 of them is beyond any plane that is as near as the nearest.
  const Batch far = prober.evaluate(prober.normals(count) * std::max(nearest / 1.5, 1.0));
  for (Index i = 0, in_vain = 0; i < count && in_vain < patience; ++i) {
    Search search;
    search.point = far.points.row(i);
    const auto explains = [&](const Vector& point) { return point.dot(search.point) > 0.9 * point.squaredNorm(); };
    if (far.scores[i] > 0 || std::ranges::any_of(found, explains)) continue;
    in_vain = add_ends(prober, {search}, found, budget) ? 0 : in_vain + 1;
  }
}

}  // namespace

Mixture find_design_points(Prober& prober) {
  const Index size = prober.dimensions(), together = std::clamp<Index>(400 / (size + 1), 1, 100);
  std::vector<Vector> found;
  // They end once so many in a row have found nothing new. Of n points that are alike, one is then lost 1 time in 400.
  const auto patience = [&] { return std::max<Index>(24, 6 * (std::ssize(found) + 1)); };
  for (Index started = 0, in_vain = 0; started < most_starts && in_vain < patience(); started += together) {
    const Matrix starts = prober.normals(together);
    std::vector<Search> searches(together);
    for (Index i = 0; i < together; ++i)
      searches[i].point = starts.row(i) * ((started + i) % 2 == 1 && size <= most_correlated ? 3 : 1);
    in_vain = add_ends(prober, std::move(searches), found, 0.25) ? 0 : in_vain + together;
  }
  search_from_far_failures(prober, found);

  // The probability beyond a design point goes as exp(-|z|^2 / 2).
  std::ranges::stable_sort(found, {}, [](const Vector& point) { return point.norm(); });
  Mixture mixture;
  for (const Vector& point : found) {
    const double share = mc::exp((found.front().squaredNorm() - point.squaredNorm()) / 2);
    if (share > 1e-5 && mixture.size() < most_design_points) mixture.push_back(Gaussian::round(point, 1, share));
  }
  set_total_share(mixture, 1);
  return mixture;
}

}  // namespace mc::detail
