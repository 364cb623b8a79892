/** Decides when a member over HTTP has been silent for its whole timeout. */
@NullMarked
package io.belfry.monitor.decide.lease;

import org.jspecify.annotations.NullMarked;
