/** What a gateway is started with. */
@NullMarked
package io.belfry.push.gateway.settings;

import org.jspecify.annotations.NullMarked;
