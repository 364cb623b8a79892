/** The leader's metrics for each group and job. */
@NullMarked
package io.belfry.monitor.metrics;

import org.jspecify.annotations.NullMarked;
