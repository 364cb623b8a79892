/** Decides when a scheduled job has failed, missed a run or run for too long. */
@NullMarked
package io.belfry.monitor.decide.job;

import org.jspecify.annotations.NullMarked;
