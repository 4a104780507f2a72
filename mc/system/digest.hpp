// Telling whether two texts are the same, without having both at hand.
#pragma once

#include <string>
#include <string_view>

namespace mc::detail {

/// 128 bits of MD5, as hexadecimal digits. It guards against accidents, not forgery: whoever could forge an input of a
/// model can already run code as that model.
std::string digest(std::string_view bytes);

}  // namespace mc::detail
