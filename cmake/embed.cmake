# A script that writes the console as C++: -DROOT=folder -DFILES=a;b -DSHEETS=c;d
# -DESBUILD=program -DOUT=file.cc
# All but the page get a path that starts with a hash of them all, so a browser may keep them.
cmake_policy(VERSION 3.25)

function(embed path text)
  string(LENGTH "${text}" size)
  string(HEX "${text}" bytes)
  string(REGEX REPLACE ".." "\\\\x\\0" bytes "${bytes}")
  set(rows "${rows}      {\"${path}\", {\"${bytes}\", ${size}}},\n" PARENT_SCOPE)
endfunction()

foreach(file ${FILES} ${SHEETS})
  file(SHA256 ${ROOT}/${file} hash)
  string(SHA256 version "${version} ${file} ${hash}")
endforeach()
string(SUBSTRING ${version} 0 12 version)

foreach(sheet ${SHEETS})
  file(READ ${ROOT}/${sheet} text)
  string(APPEND styles "${text}")
endforeach()
embed(${version}/styles/all.css "${styles}")

# Fetching the modules one by one would take most of the time that the console needs to open.
execute_process(COMMAND ${ESBUILD} app/main.js --bundle --format=esm --log-level=warning
                WORKING_DIRECTORY ${ROOT} OUTPUT_VARIABLE script COMMAND_ERROR_IS_FATAL ANY)
embed(${version}/app/main.js "${script}")

file(READ ${ROOT}/styles/ingot.svg icon)
embed(${version}/styles/ingot.svg "${icon}")

file(READ ${ROOT}/index.html page)
string(CONFIGURE "${page}" page @ONLY)
embed(index.html "${page}")

file(WRITE ${OUT} "#include \"client/console/assets.h\"

absl::Span<const ingot::console::Asset> ingot::console::Assets() {
  static constexpr Asset kAssets[] = {
${rows}  };
  return kAssets;
}
")
