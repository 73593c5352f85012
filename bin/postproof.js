#!/usr/bin/env node
import "../dist/launch/launch.js";
