/** How each record is stored. It is separate from the domain types, so those can be renamed. */
@NullMarked
package io.belfry.monitor.store.format;

import org.jspecify.annotations.NullMarked;
