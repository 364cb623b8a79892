/** Takes the heartbeats, farewells and pings that come over HTTP, in any process. */
@NullMarked
package io.belfry.monitor.checkin;

import org.jspecify.annotations.NullMarked;
