#pragma once

#include <memory>

#include "db/driver.h"

/// The process's idle connections, so that a transformation run in a loop does not connect on each turn.
namespace samovar::db {

/// A connection in the state of a new one, on which the source's connect-time SQL has run.
std::unique_ptr<Driver> borrow_driver(const std::shared_ptr<const Source>& source);
/// Takes a connection that is in no transaction, or closes it.
void return_driver(std::unique_ptr<Driver> driver) noexcept;

}  // namespace samovar::db
