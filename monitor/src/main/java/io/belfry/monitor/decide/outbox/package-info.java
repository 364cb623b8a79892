/** Decides which alerts each channel gets, and when. */
@NullMarked
package io.belfry.monitor.decide.outbox;

import org.jspecify.annotations.NullMarked;
