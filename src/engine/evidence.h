#pragma once

#include <memory>

#include "engine/graph.h"

namespace samovar {

/// Arranges for the files and tables that `graph` fed only through error hops to be written again if `work` rolls
/// back, by running those steps once more on the rejected rows.
void preserve_evidence(Graph& graph, std::shared_ptr<const Transformation> transformation, UnitOfWork& work);

}  // namespace samovar
