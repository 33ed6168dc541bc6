# Script: writes SYMBOL.c, which lists every file below FOLDER as base/embedded.h declares.
file(GLOB_RECURSE paths RELATIVE ${FOLDER} ${FOLDER}/*)
set(texts "")
set(entries "")
foreach(path IN LISTS paths)
    string(MAKE_C_IDENTIFIER "text_${path}" name)
    file(READ ${FOLDER}/${path} hex HEX)
    string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
    string(APPEND texts "static const unsigned char ${name}[] = {${bytes}0};\n")
    string(APPEND entries "    {\"${path}\", (const char *)${name}},\n")
endforeach()
file(WRITE ${SYMBOL}.c "#include \"base/embedded.h\"\n${texts}"
    "const embedded_file ${SYMBOL}[] = {\n${entries}    {0, 0}};\n")
