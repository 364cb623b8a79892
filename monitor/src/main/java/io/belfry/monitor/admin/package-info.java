/** What operators see and do, from any process: status, silences and forgetting. */
@NullMarked
package io.belfry.monitor.admin;

import org.jspecify.annotations.NullMarked;
