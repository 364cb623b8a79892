/** Reads members and farewells from ZooKeeper and turns them into observations. */
@NullMarked
package io.belfry.monitor.observe;

import org.jspecify.annotations.NullMarked;
