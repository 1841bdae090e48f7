layer(expr USES value model LIBRARIES lib::crypto lib::expat lib::quickjs lib::zlib)
include(javascript/library.cmake)
