layer(model USES value LIBRARIES lib::pugixml)
