#include "data_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "../settings/fields.hpp"
#include "../system/text_file.hpp"
#include "csv.hpp"

namespace mc::detail {
namespace {

/// What stands beside `file`.
struct DataRequest {
  CsvRequest csv;
  /// A matrix is the whole file, or these columns.
  bool matrix = false;
  std::vector<std::string> columns;
};

/// Reads and finishes the fields.
DataRequest read_data_request(const Setting& table, const std::string& key, Fields& fields) {
  DataRequest request;
  Description description(fields);
  const Setting* column = table.find("column");
  if (column != nullptr && column->is_number()) {
    request.csv.number = read_whole(*fields.take("column"), key + ".column", between(1, 1'000'000));
  } else {
    description.parameter("column", request.csv.heading, "");
  }
  description.parameter("matrix", request.matrix, "");
  description.parameter("columns", request.columns, "");
  std::size_t decimal = 0, separator = 0;
  description.choice("decimal", decimal, "", {"auto", ".", ","});
  description.choice("separator", separator, "", {"auto", " ", ",", ";", "\t", "|"});
  description.parameter("total_is_data", request.csv.total_is_data, "");
  fields.finish();
  if (column != nullptr && (request.matrix || !request.columns.empty()))
    throw InputError(key + ".column", "gives a list; leave it out for a matrix");
  if (request.columns.size() > 100)
    throw InputError(key + ".columns", "may name 100 at most; matrix = true reads a whole file");
  request.csv.decimal = std::array{'\0', '.', ','}.at(decimal);
  request.csv.separator = std::array{'\0', ' ', ',', ';', '\t', '|'}.at(separator);
  return request;
}

void keep_once(std::vector<std::string>& sentences, const std::string& sentence) {
  if (!sentence.empty() && std::ranges::count(sentences, sentence) == 0) sentences.push_back(sentence);
}

std::vector<double> load_column(const std::string& text, const std::string& name, const CsvRequest& request,
                                Config& config) {
  CsvColumn column = read_csv_column(text, name, request);
  keep_once(config.data_notes, column.note);
  keep_once(config.data_warnings, column.warning);
  return std::move(column.values);
}

Setting load_columns(const std::string& text, const std::string& name, DataRequest request, Config& config) {
  std::vector<std::vector<double>> rows;
  for (const std::string& heading : request.columns) {
    request.csv.heading = heading;
    const std::vector<double> column = load_column(text, name, request.csv, config);
    if (rows.empty()) rows.resize(column.size());
    if (column.size() != rows.size()) {
      throw InputError(
          fmt::format("{}: the columns of a matrix must be equally long, but one has {} numbers and another {}", name,
                      rows.size(), column.size()));
    }
    for (std::size_t i = 0; i < rows.size(); ++i) rows[i].push_back(column[i]);
  }
  return Setting::of(rows);
}

/// A list of rows; or, if the file has coordinates or headings, a table with those beside its `values`.
Setting load_matrix(const std::string& text, const std::string& name, const CsvRequest& request, Config& config) {
  const CsvMatrix matrix = read_csv_matrix(text, name, request);
  keep_once(config.data_notes, matrix.note);
  if (matrix.rows.empty() && matrix.headings.empty()) return Setting::of(matrix.values);
  Setting table;
  if (matrix.rows.empty()) {
    table.set("headings", Setting::of(matrix.headings));
  } else {
    table.set("rows", Setting::of(matrix.rows));
    table.set("columns", Setting::of(matrix.columns));
  }
  table.set("values", Setting::of(matrix.values));
  return table;
}

}  // namespace

void load_data(Setting& setting, const std::string& key, Config& config) {
  const Setting* file = setting.find("file");
  if (file == nullptr || file->type != Setting::Type::text) {
    for (Setting& item : setting.items) {
      if (item.items.empty()) continue;
      load_data(item,
                item.key.empty() ? fmt::format("{}[{}]", key, &item - setting.items.data()) : key + "." + item.key,
                config);
    }
    return;
  }
  Fields fields(&setting, key);
  std::string name;
  Description(fields).parameter("file", name, "");
  const DataRequest request = read_data_request(setting, key, fields);
  const auto path = resolve_path(config.source.path.parent_path(), name, key + ".file");
  try {
    if (std::ranges::count(config.data_files, name, &DataFile::name) == 0) {
      config.data_files.push_back({name, read_text_file(path, most_data_bytes)});
      config.inputs.push_back(path);
    }
    const std::string& text = std::ranges::find(config.data_files, name, &DataFile::name)->text;
    Setting loaded;
    if (!request.columns.empty()) {
      loaded = load_columns(text, path.string(), request, config);
    } else if (request.matrix) {
      loaded = load_matrix(text, path.string(), request.csv, config);
    } else {
      loaded = Setting::of(load_column(text, path.string(), request.csv, config));
    }
    setting.items = std::move(loaded.items);
    setting.type = loaded.type;
  } catch (const InputError& error) {
    throw InputError(key, error.what());
  }
}

}  // namespace mc::detail
