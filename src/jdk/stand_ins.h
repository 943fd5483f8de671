// The natives that stand in for java.lang.invoke's generators of classes.
#pragma once

namespace carafe {

// Once the warm cache has started.
void offer_stored_forms();

}  // namespace carafe
