/** The records of the history. */
@NullMarked
package io.belfry.monitor.state.history;

import org.jspecify.annotations.NullMarked;
