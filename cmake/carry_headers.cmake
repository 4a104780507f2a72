# Writes OUTPUT, a C++ file that holds the text of HEADERS, which are paths under ROOT. mc/system/carried_headers.hpp reads it.
set(entries "")
foreach(header IN LISTS HEADERS)
  file(READ ${ROOT}/${header} text)
  string(APPEND entries "    {\"${header}\", R\"carried(${text})carried\"sv},\n")
endforeach()
string(SHA256 digest "${entries}")

file(WRITE ${OUTPUT} "#include \"${ROOT}/mc/system/carried_headers.hpp\"

std::span<const mc::detail::CarriedHeader> mc::detail::carried_headers() {
  using namespace std::string_view_literals;  // or clang gives up counting the letters
  static constexpr CarriedHeader headers[] = {
${entries}  };
  return headers;
}

const char* mc::detail::carried_headers_digest() { return \"${digest}\"; }
")
