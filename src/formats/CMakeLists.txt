layer(formats USES value LIBRARIES lib::icu lib::simdutf lib::zip lib::zlib lib::pugixml ${CMAKE_DL_LIBS})
