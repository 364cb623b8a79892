/** The state machines that run all decisions in order, and return the notices to send. */
@NullMarked
package io.belfry.monitor.decide.engine;

import org.jspecify.annotations.NullMarked;
