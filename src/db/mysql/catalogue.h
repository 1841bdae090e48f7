#pragma once

#include "db/mysql/driver.h"

namespace samovar::db::mysql {

std::optional<Table> find_table(MysqlDriver& driver, std::string_view name);

}  // namespace samovar::db::mysql
