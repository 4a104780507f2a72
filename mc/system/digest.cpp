#include "digest.hpp"

#include <fmt/format.h>

#include <boost/uuid/detail/md5.hpp>

namespace mc::detail {

std::string digest(std::string_view bytes) {
  boost::uuids::detail::md5 hash;
  hash.process_bytes(bytes.data(), bytes.size());
  boost::uuids::detail::md5::digest_type parts;
  hash.get_digest(parts);
  std::string text;
  for (const auto part : parts) text += fmt::format("{:0{}x}", part, 2 * sizeof part);
  return text;
}

}  // namespace mc::detail
