/** Keeps stored deadlines right when a clock steps, or when the hosts' clocks differ. */
@NullMarked
package io.belfry.monitor.decide.clock;

import org.jspecify.annotations.NullMarked;
