/** Reads untrusted JSON strictly, and copies payloads without changing them. */
@NullMarked
package io.belfry.push.json;

import org.jspecify.annotations.NullMarked;
