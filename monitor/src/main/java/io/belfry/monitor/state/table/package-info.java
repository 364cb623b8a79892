/** The leader's records in memory, and the journal of their changes. */
@NullMarked
package io.belfry.monitor.state.table;

import org.jspecify.annotations.NullMarked;
