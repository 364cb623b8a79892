/** The monitor's state as immutable records, in tables that journal every change. */
@NullMarked
package io.belfry.monitor.state;

import org.jspecify.annotations.NullMarked;
