# A script that writes the console's files as C++: -DROOT=folder -DFILES=a,b -DOUT=file.cc
string(REPLACE "," ";" files ${FILES})
foreach(file ${files})
  file(SIZE ${ROOT}/${file} size)
  file(READ ${ROOT}/${file} bytes HEX)
  string(REGEX REPLACE ".." "\\\\x\\0" bytes "${bytes}")
  string(APPEND rows "      {\"${file}\", {\"${bytes}\", ${size}}},\n")
endforeach()
file(WRITE ${OUT} "#include \"client/console/assets.h\"

absl::Span<const ingot::console::Asset> ingot::console::Assets() {
  static constexpr Asset kAssets[] = {
${rows}  };
  return kAssets;
}
")
