/** Moves messages to the log from queues that producers write to. */
@NullMarked
package io.belfry.push.inlet;

import org.jspecify.annotations.NullMarked;
