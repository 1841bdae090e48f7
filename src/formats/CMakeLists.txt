layer(formats USES value LIBRARIES lib::icu lib::simdutf lib::zip lib::zlib lib::crypto lib::pugixml ${CMAKE_DL_LIBS})
