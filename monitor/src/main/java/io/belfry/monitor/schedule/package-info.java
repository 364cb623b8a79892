/** Cron schedules, read and evaluated as Debian's cron does. */
@NullMarked
package io.belfry.monitor.schedule;

import org.jspecify.annotations.NullMarked;
