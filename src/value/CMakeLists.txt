layer(value USES base LIBRARIES lib::icu lib::mpdec lib::simdutf)
