// Reads one table of a config into variables, strictly, and keeps what they came to.
#pragma once

#include "description.hpp"
#include "schema.hpp"
#include "setting.hpp"

namespace mc::detail {

class Fields final : public Describer {
 public:
  /// With a null `given`, variables keep their values and are only checked. `path` names the table in errors.
  Fields(const Setting* given, std::string path);

  /// The same with nothing given, and nothing recorded, which is quicker.
  static Fields for_checking(std::string path);

  /// The setting of this name, if one was given. The name is known from now on.
  const Setting* take(const std::string& name);
  /// The whole table, if one was given. All its names are known from now on.
  const Setting* take_all();
  /// As take, but refuses its absence.
  const Setting& need(const std::string& name, const std::string& what);
  /// Keeps the value that a name came to, for finish(). `first_choice` marks it as unused if it was added later.
  void record(const std::string& name, Setting value, const std::string& help, bool first_choice = false);
  /// Refuses any key that was not taken, and returns the values recorded.
  Setting finish();

  [[nodiscard]] std::string path_of(const std::string& name) const { return path_.empty() ? name : path_ + "." + name; }

  void set_summary(const std::string& text) override;
  void add_output(const std::string& name, const std::string& help) override;
  void mark_added_later() override { added_later_ = true; }
  void flag(const std::string& name, bool& value, const std::string& help) override;
  void whole(const std::string& name, std::int64_t& value, const std::string& help, Range range, int bits,
             bool is_signed) override;
  void real(const std::string& name, double& value, const std::string& help, Range range) override;
  void text(const std::string& name, std::string& value, const std::string& help) override;
  void reals(const std::string& name, std::vector<double>& values, const std::string& help, Range range) override;
  void named_reals(const std::string& name, NamedNumbers& values, const std::string& help, Range range) override;
  void wholes(const std::string& name, std::vector<std::int64_t>& values, const std::string& help, Range range,
              int bits, bool is_signed) override;
  void texts(const std::string& name, std::vector<std::string>& values, const std::string& help) override;
  void named_formulas(const std::string& name, NamedFormulas& values, const std::string& help) override;
  void matrix(const std::string& name, std::vector<std::vector<double>>& values, const std::string& help,
              Range range) override;
  void table(const std::string& name, Table& value, const std::string& help, Range range) override;
  std::size_t choose(const std::string& name, std::size_t value, const std::string& help,
                     const std::vector<std::string>& names) override;
  void list(const std::string& name, std::size_t size, const std::string& help,
            const std::function<void(std::size_t)>& resize,
            const std::function<void(std::size_t, Description&)>& describe) override;

  /// What a model's describe() said of itself.
  std::string summary;
  std::vector<OutputInfo> outputs;

 private:
  const Setting* given_;
  std::string path_;
  std::vector<std::string> known_;
  bool records_ = true, added_later_ = false;
  Setting resolved_;
};

/// A number that had to be whole was not.
class FractionError : public InputError {
 public:
  using InputError::InputError;
};

/// These throw InputError for `key` if the setting is of another type, or out of range.
double read_real(const Setting& setting, const std::string& key, const Range& range = {});
std::int64_t read_whole(const Setting& setting, const std::string& key, const Range& range = {});
std::vector<double> read_reals(const Setting& setting, const std::string& key, const Range& range = {});
/// The rows must be of one length. A table with headings gives its values.
std::vector<std::vector<double>> read_matrix(const Setting& setting, const std::string& key, const Range& range = {});
std::vector<std::string> read_texts(const Setting& setting, const std::string& key);
const std::string& read_text(const Setting& setting, const std::string& key);
const Setting& read_table(const Setting& setting, const std::string& key);
/// Refuses a name of the user's that is not an identifier.
void require_identifier(const std::string& name, const std::string& key);

}  // namespace mc::detail
