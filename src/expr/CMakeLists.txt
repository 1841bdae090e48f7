layer(expr USES value model LIBRARIES lib::crypto lib::quickjs lib::zlib)
