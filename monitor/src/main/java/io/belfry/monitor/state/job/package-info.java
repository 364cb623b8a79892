/** What is stored about scheduled jobs. */
@NullMarked
package io.belfry.monitor.state.job;

import org.jspecify.annotations.NullMarked;
